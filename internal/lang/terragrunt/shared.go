package terragrunt

import (
	"fmt"
	"sync"

	"github.com/lockaudit/lockaudit/internal/lang/pipeline"
	"github.com/lockaudit/lockaudit/internal/lang/terragrunt/tgconfig"
)

// Shared lets the readers of several versions of a repository evaluate each unit once between them, as long as nothing
// that it depends on differs. Its zero value is ready to use, and it is safe for concurrent use.
type Shared struct {
	// OneVersion says that only one version is read. A unit's trace and its syntax tree are then not kept, since they
	// would be half of what the garbage collector has to mark.
	OneVersion bool

	files    tgconfig.Cache
	units    results[evaluationKey, *Unit]
	allReads results[*tgconfig.Place, []string] // each evaluation of a unit has a place of its own
	stacks   results[evaluationKey, *stackPlan]
}

// evaluationKey is all that an evaluation depends on beside the files.
type evaluationKey struct {
	name     string          // the unit's file, or the stack's folder
	planned  *tgconfig.Place // what a stack has planned for the unit, or nil
	top      string
	settings string // the environment and the stand-ins, spelled out
}

// keyOf returns the key for evaluating a name in the repository at top with the pipeline's inputs.
func keyOf(name, top string, in pipeline.Inputs) evaluationKey {
	return evaluationKey{name: name, top: top, settings: fmt.Sprintf("%#v %#v", in.Env, in.StandIns)}
}

// results holds the results of one kind of evaluation, each with the trace of what it has asked of the files.
type results[K comparable, V any] struct {
	mu    sync.Mutex
	byKey map[K][]traced[V]
}

type traced[V any] struct {
	value V
	trace *tgconfig.Trace
}

// get returns an earlier result that holds in a store, and otherwise that of evaluate, which must record its questions
// in the trace that it is given. No caller waits for another, since one reader's options may ask another reader.
func (r *results[K, V]) get(key K, store *tgconfig.Store, evaluate func(*tgconfig.Trace) V) V {
	for _, earlier := range r.of(key) {
		if earlier.trace.HoldsIn(store) {
			return earlier.value
		}
	}
	trace := new(tgconfig.Trace)
	value := evaluate(trace)
	r.add(key, traced[V]{value, trace})
	return value
}

func (r *results[K, V]) of(key K) []traced[V] {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.byKey[key]
}

func (r *results[K, V]) add(key K, result traced[V]) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.byKey == nil {
		r.byKey = map[K][]traced[V]{}
	}
	r.byKey[key] = append(r.byKey[key], result)
}
