package modules

import "github.com/lockaudit/lockaudit/internal/workspace/parsed"

// These functions give the packed form of a file. A test fails if one leaves out a field.

func codeFile(c *parsed.Coder, f *file) {
	parsed.Flags(c, &f.broken, &f.absent)
	parsed.List(c, &f.faults, codeFault)
	parsed.Optional(c, &f.gap, codeGap)
	parsed.List(c, &f.uses, codeUse)
	parsed.List(c, &f.requiredVersion, codeConstraint)
	parsed.List(c, &f.compatibleWith, codeConstraint)
	parsed.List(c, &f.requirements, codeRequirements)
	parsed.List(c, &f.backends, parsed.Position)
	parsed.List(c, &f.providers, codeProvider)
	parsed.List(c, &f.resources, codeResource)
	parsed.List(c, &f.imports, codeImport)
	parsed.List(c, &f.calls, codeCall)
	parsed.List(c, &f.variables, codeVariable)
	parsed.List(c, &f.values, codeValue)
	parsed.List(c, &f.runs, codeDeclaration)
}

func codeFault(c *parsed.Coder, f *Fault) {
	parsed.Number(c, &f.Kind)
	parsed.Position(c, &f.Pos)
	parsed.Text(c, &f.Message)
	parsed.Text(c, &f.Hint)
}

func codeGap(c *parsed.Coder, g *Gap) {
	parsed.Number(c, &g.Kind)
	parsed.Position(c, &g.Pos)
	parsed.Text(c, &g.Reason)
	parsed.Text(c, &g.Hint)
	parsed.Flags(c, &g.BeyondLimit)
}

func codeUse(c *parsed.Coder, u *use) {
	parsed.Number(c, &u.feature.terraform)
	parsed.Number(c, &u.feature.tofu)
	parsed.Text(c, &u.what)
	parsed.Position(c, &u.pos)
}

func codeConstraint(c *parsed.Coder, constraint *Constraint) {
	parsed.Text(c, &constraint.Text)
	parsed.Position(c, &constraint.Pos)
}

func codeDeclaration(c *parsed.Coder, d *declaration) {
	parsed.Text(c, &d.address)
	parsed.Position(c, &d.pos)
}

func codeRequirements(c *parsed.Coder, r *requirementsBlock) {
	parsed.Position(c, &r.pos)
	parsed.List(c, &r.entries, func(c *parsed.Coder, e *requirementEntry) {
		codeDeclaration(c, &e.declaration)
		parsed.Text(c, &e.source)
		codeConstraint(c, &e.version)
		parsed.List(c, &e.aliases, parsed.Text)
		parsed.Flags(c, &e.unusable)
	})
}

func codeProvider(c *parsed.Coder, p *providerBlock) {
	codeDeclaration(c, &p.declaration)
	parsed.Text(c, &p.name)
	codeConstraint(c, &p.version)
	parsed.Flags(c, &p.aliased, &p.mock, &p.empty)
}

func codeResource(c *parsed.Coder, r *resourceBlock) {
	codeDeclaration(c, &r.declaration)
	parsed.Text(c, &r.typ)
	parsed.Text(c, &r.provider)
}

func codeImport(c *parsed.Coder, i *importBlock) {
	parsed.Position(c, &i.pos)
	parsed.Text(c, &i.target)
	parsed.Flags(c, &i.inChild)
	parsed.Text(c, &i.provider)
}

func codeCall(c *parsed.Coder, call *callBlock) {
	codeDeclaration(c, &call.declaration)
	parsed.Text(c, &call.name)
	codeExpression(c, &call.source)
	codeExpression(c, &call.version)
	parsed.Map(c, &call.arguments, codeExpression)
	parsed.List(c, &call.providers, func(c *parsed.Coder, p *passedProvider) {
		parsed.Position(c, &p.pos)
		parsed.Text(c, &p.inChild)
		parsed.Text(c, &p.inParent)
	})
	parsed.Flags(c, &call.passesUnknown)
}

func codeVariable(c *parsed.Coder, v *variableBlock) {
	codeDeclaration(c, &v.declaration)
	for _, e := range []**expression{&v.fallback, &v.typ, &v.isConst, &v.sensitive, &v.ephemeral, &v.nullable} {
		codeExpression(c, e)
	}
}

func codeValue(c *parsed.Coder, v *namedValue) {
	codeDeclaration(c, &v.declaration)
	codeExpression(c, &v.value)
}

func codeExpression(c *parsed.Coder, e **expression) {
	parsed.Optional(c, e, func(c *parsed.Coder, e *expression) {
		parsed.Number(c, &e.offset)
		if parsed.Flags(c, &e.isJSON); e.offset > 0 {
			parsed.Quote(c, &e.text, e.offset)
		} else {
			parsed.Text(c, &e.text)
		}
		parsed.Position(c, &e.pos)
	})
}
