package solver

import "slices"

// refutation is the requirements that are a variable's whole part in the failure of one of its releases. It spares the
// search of each other release that would play the same part. Without it, the work would multiply with the releases
// of every module and provider in a chain.
type refutation []Requirement

// refutationOf returns a variable's part in a failure. It reports false if that says nothing of its other releases, or
// if they are as quickly tried.
func (s *search) refutationOf(v *variable, failure []Exclusion) (r refutation, general bool) {
	for _, x := range failure {
		if !v.isNamedIn(x) {
			continue
		}
		if x.Requirement == nil || v.Module && s.states[x.Requirement.On].decided {
			return nil, false
		}
		part := Requirement{On: x.Requirement.On, Constraint: x.Requirement.Constraint}
		if !slices.Contains(r, part) {
			r = append(r, part)
		}
	}
	return r, true
}

// failsAlike reports whether the release that is chosen for a variable is sure to fail as an earlier one has. For a
// module, it returns the requirements of that release which make it so.
func (s *search) failsAlike(v *variable, refuted []refutation) ([]Exclusion, bool) {
	for _, r := range refuted {
		if !v.Module {
			admits := func(required Requirement) bool { return !required.excludes(v.release().Version) }
			if !slices.ContainsFunc(r, admits) {
				return nil, true
			}
		} else if why, strict := s.isAsStrict(v, r); strict {
			return why, true
		}
	}
	return nil, false
}

// isAsStrict reports whether a module's chosen release leaves other variables no release that a refutation does not.
// If so, it returns the requirements that see to it.
func (s *search) isAsStrict(module *variable, r refutation) (why []Exclusion, strict bool) {
	for _, earlier := range r {
		on := s.states[earlier.On]
		required := s.between(module, on)
		i := slices.IndexFunc(required, func(now Requirement) bool {
			return now.Constraint == earlier.Constraint || walk(on.within, false, func(i int) bool {
				v := on.releases[i].Version
				return now.excludes(v) || !earlier.excludes(v) && (v.Prerelease == "" || !s.isCandidate(on, i))
			})
		})
		if i < 0 {
			return nil, false
		}
		why = append(why, Exclusion{Variable: module.Variable, Release: module.release(), Requirement: &required[i]})
	}
	return why, true
}
