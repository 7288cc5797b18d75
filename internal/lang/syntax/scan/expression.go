package scan

// The methods in this file check an expression.
// They ignore precedence, which shapes a tree and never decides what is valid.

// deepen counts one more level of the tree, and gives up beyond maxDepth.
func (s *scanner) deepen() {
	s.depth++
	s.require(s.depth <= maxDepth)
}

func (s *scanner) expression() {
	for {
		s.term()
		s.steps()
		switch next := s.peek(); {
		case next == '?':
			s.take(1)
			s.expression()
			s.expect(':')
		case !s.operator(next):
			return
		}
	}
}

// operator passes a binary operator that starts with a byte.
func (s *scanner) operator(first byte) bool {
	switch first {
	case '+', '-', '*', '/', '%':
		s.take(1)
	case '<', '>':
		s.take(1)
		if s.has("=") {
			s.take(1)
		}
	case '=', '!', '&', '|':
		return s.accept("==") || s.accept("!=") || s.accept("&&") || s.accept("||")
	default:
		return false
	}
	return true
}

// term passes an operand, with any unary operators before it.
func (s *scanner) term() {
	s.deepen()
	switch first := s.peek(); {
	case is(first, letter):
		s.name()
		s.call()
	case is(first, digit):
		s.number(false)
	case first == '"':
		s.quoted()
	case first == '<':
		s.heredoc()
	case first == '[', first == '{':
		s.collection(first)
	case first == '(':
		s.bracketed(')')
	case first == '-', first == '!':
		s.take(1)
		s.term()
	default:
		s.require(false)
	}
}

// steps reads the attributes, indexes and splats after a term.
func (s *scanner) steps() {
	for inSplat := false; ; {
		switch next := s.peek(); {
		case next == '[':
			s.deepen()
			s.index()
			inSplat = false
		case next != '.' || s.has("..."):
			return
		default:
			s.take(1)
			switch {
			case is(s.peek(), digit):
				s.number(true)
			case s.has("*"):
				s.take(1)
				s.deepen()
				s.require(!inSplat)
				inSplat = true
			default:
				s.name()
			}
		}
	}
}

func (s *scanner) index() {
	if s.has("[*]") {
		s.take(len("[*]"))
	} else {
		s.bracketed(']')
	}
}

// level is what a bracket changes, and its closer restores.
type level struct {
	lines bool
	depth int
}

// open passes an opening bracket of a known size.
func (s *scanner) open(size int) level {
	outer := level{s.lines, s.depth}
	s.take(size)
	s.lines = false
	return outer
}

func (s *scanner) close(outer level, closer byte) {
	s.expect(closer)
	s.lines, s.depth = outer.lines, outer.depth
}

func (s *scanner) bracketed(closer byte) {
	outer := s.open(1)
	s.expression()
	s.close(outer, closer)
}

// call reads what makes a name a function's, if that follows.
func (s *scanner) call() {
	for s.accept("::") {
		if s.namespaced == 0 {
			s.namespaced = s.end - len("::")
		}
		s.name()
		s.require(s.peek() == '(' || s.has("::"))
	}
	if s.peek() == '(' {
		outer := s.open(1)
		if s.list(')') {
			s.accept("...")
		}
		s.close(outer, ')')
	}
}

// list reads expressions with commas between them. It reports whether it has stopped after an expression.
func (s *scanner) list(closer byte) bool {
	for depth := s.depth; s.peek() != closer; s.depth = depth {
		s.expression()
		if !s.accept(",") {
			return true
		}
	}
	return false
}

// collection passes a tuple, an object or a for expression.
func (s *scanner) collection(opener byte) {
	outer, closer := s.open(1), opener+2 // as ASCII has it for both kinds
	switch {
	case s.keyword("for"):
		s.comprehension(opener == '{')
	case opener == '[':
		s.list(closer)
	default:
		s.pairs()
	}
	s.close(outer, closer)
}

// pairs passes the items of an object.
func (s *scanner) pairs() {
	s.lines = true
	for depth := s.depth; ; s.depth = depth {
		s.skipLines()
		if s.peek() == '}' {
			return
		}
		s.expression()
		s.require(s.accept("=") || s.accept(":"))
		s.expression()
		if !s.accept(",") && !s.accept("\n") {
			return
		}
	}
}

// comprehension passes what follows the word for in a for expression.
func (s *scanner) comprehension(makesObject bool) {
	s.loopHeader()
	s.expect(':')
	s.expression()
	if makesObject {
		s.require(s.accept("=>"))
		s.expression()
		s.accept("...")
	}
	if s.keyword("if") {
		s.expression()
	}
}

// loopHeader reads what follows the word for, in an expression or in a template.
func (s *scanner) loopHeader() {
	s.name()
	if s.accept(",") {
		s.name()
	}
	s.require(s.keyword("in"))
	s.expression()
}
