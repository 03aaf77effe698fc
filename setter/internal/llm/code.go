package llm

import (
	"go/parser"
	"go/token"
	"regexp"
	"strings"
)

// Code is the Go file in a reply.
type Code struct {
	Source string
	// Skipped is the number of the reply's lines that come before it.
	Skipped int
	// Closed is set if a fence ends it, so that it is whole even if the reply is not.
	Closed bool
}

var (
	// Some models open a fence at the end of a sentence.
	opening       = regexp.MustCompile("^\\s*(`{3,}|~{3,})[^`]*$|^[^`]*(```)(?i:go|golang)\\s*$")
	packageClause = regexp.MustCompile(`(?m)^\s*package\s+\w+\s*(;|//|$)`)
)

// FindCode returns a text that is itself a Go file, or else its last fenced block
// that is one: drafts come before the answer, and fragments have no package clause.
func FindCode(text string) (code Code, found bool) {
	if _, err := parser.ParseFile(token.NewFileSet(), "", text, parser.PackageClauseOnly); err == nil {
		return Code{Source: text}, true
	}
	var fence string
	var block strings.Builder
	var number, skipped int
	end := func(closed bool) {
		if packageClause.MatchString(block.String()) {
			code, found = Code{block.String(), skipped, closed}, true
		}
		fence = ""
		block.Reset()
	}
	for line := range strings.Lines(text) {
		number++
		switch bare := strings.TrimSpace(line); {
		case fence == "":
			if match := opening.FindStringSubmatch(line); match != nil {
				fence, skipped = match[1]+match[2], number
			}
		case strings.HasPrefix(bare, fence) && strings.Trim(bare, fence[:1]) == "":
			end(true)
		case bare == fence+"go":
			// The block before was left open.
			again := fence
			end(false)
			fence, skipped = again, number
		default:
			block.WriteString(line)
		}
	}
	end(false)
	return code, found
}
