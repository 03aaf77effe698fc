package load

import (
	"fmt"
	"go/ast"
	"go/types"
	"runtime/debug"
)

// A checkedPackage is ready to be turned into SSA.
type checkedPackage struct {
	types *types.Package
	files []*ast.File
	info  *types.Info
}

// maxWaiting is how many packages checking may be ahead of building.
const maxWaiting = 32

// build makes SSA of each package while later ones are checked. It takes them
// one by one, so the result does not depend on timing.
func (p *Program) build(packages <-chan checkedPackage) (err error) {
	defer func() {
		if r := recover(); r != nil {
			err = fmt.Errorf("%v\n%s", r, debug.Stack())
			for range packages { // so that the sender can finish
			}
		}
	}()
	for checked := range packages {
		pkg := p.SSA.CreatePackage(checked.types, checked.files, checked.info, true)
		p.Packages = append(p.Packages, pkg)
		pkg.Build()
	}
	return nil
}
