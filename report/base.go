package report

// Base is what a review adds to a report. The report's findings are then only those that the change brings.
type Base struct {
	Revision string   `json:"revision"` // as it was named
	Commit   string   `json:"commit"`   // the merge base
	Existing int      `json:"existing"` // findings that were there before, and are left out
	Changes  []Change `json:"changes"`

	ModuleChanges []ModuleChange `json:"module_changes,omitempty"`
	EngineChanges []EngineChange `json:"engine_changes,omitempty"`
	// LeftOut counts the roots that were not audited, since the change cannot affect them.
	LeftOut int `json:"left_out,omitempty"`
}

// Change is one thing that happened to a provider's lock entry, in all the roots where it happened.
type Change struct {
	Provider string   `json:"provider"`
	From     string   `json:"from"` // empty if it was added
	To       string   `json:"to"`   // empty if it was removed
	Summary  string   `json:"summary"`
	Roots    []string `json:"roots"`
}

// ModuleChange is one thing that happened to a remote module, in all the roots where it happened.
// From and To are versions, or else what the call asks for, such as a tag, a commit or a range.
type ModuleChange struct {
	Source  string   `json:"source"`
	From    string   `json:"from"` // empty if it was added
	To      string   `json:"to"`   // empty if it was removed
	Summary string   `json:"summary"`
	Roots   []string `json:"roots"`

	// The tags of From and To, where those are commits. They may be only what comments claim.
	FromTag string `json:"from_tag,omitempty"`
	ToTag   string `json:"to_tag,omitempty"`
}

// EngineChange is one move of the engine, in all the roots where it happened. From and To are the versions that the
// repository names, and are empty where it names none.
type EngineChange struct {
	Engine  string   `json:"engine"` // after the change; Summary names the earlier one if that differs
	From    string   `json:"from"`
	To      string   `json:"to"`
	Summary string   `json:"summary"`
	Roots   []string `json:"roots"`
}
