package kit

import "encoding/json"

// present writes a result: a message, its fields, and any rows. No text needs
// escaping, since none comes from a tool's arguments.
func present(message string, fields []Field, rows [][]Field) any {
	b := make([]byte, 0, 256+192*len(rows))
	switch styleFormat {
	case "json":
		b = append(append(append(b, `{"message":"`...), message...), '"')
		if len(fields) > 0 {
			b = appendMembers(append(b, ','), fields)
		}
		if rows != nil {
			b = append(b, `,"rows":[`...)
			for i, row := range rows {
				if i > 0 {
					b = append(b, ',')
				}
				b = append(appendMembers(append(b, '{'), row), '}')
			}
			b = append(b, ']')
		}
		return json.RawMessage(append(b, '}'))
	case "table":
		b = append(append(b, '"'), message...)
		for _, f := range fields {
			b = append(append(append(append(b, `\n`...), f.label...), ": "...), f.text...)
		}
		for i, row := range rows {
			if i == 0 {
				b = appendCells(b, row, func(f Field) string { return f.label })
			}
			b = appendCells(b, row, func(f Field) string { return f.text })
		}
		return json.RawMessage(append(b, '"'))
	default:
		b = append(append(b, '"'), message...)
		if len(fields) > 0 {
			b = appendClauses(append(b, " The "...), fields)
		}
		for _, row := range rows {
			b = append(b, `\nFor `...)
			if row[0].shape != isText {
				b = append(append(b, row[0].label...), ' ')
			}
			b = appendClauses(append(append(b, row[0].text...), ", the "...), row[1:])
		}
		return json.RawMessage(append(b, '"'))
	}
}

// appendMembers keeps the fields in order.
func appendMembers(b []byte, fields []Field) []byte {
	for i, f := range fields {
		if i > 0 {
			b = append(b, ',')
		}
		b = append(append(b, '"'), f.label...)
		key := b[len(b)-len(f.label):]
		for at, c := range key {
			if c == ' ' {
				key[at] = '_'
			}
		}
		b = append(b, `":`...)
		switch f.shape {
		case isText:
			b = append(append(append(b, '"'), f.text...), '"')
		case isUnknown:
			b = append(b, "null"...)
		default:
			b = append(b, f.text...)
		}
	}
	return b
}

// appendCells writes one line of a table.
func appendCells(b []byte, row []Field, cell func(Field) string) []byte {
	b = append(b, `\n|`...)
	for _, f := range row {
		b = append(append(append(b, ' '), cell(f)...), " |"...)
	}
	return b
}

// appendClauses finishes a sentence that has reached its first "the".
func appendClauses(b []byte, fields []Field) []byte {
	for i, f := range fields {
		switch {
		case i > 0 && i == len(fields)-1:
			b = append(b, " and the "...)
		case i > 0:
			b = append(b, ", the "...)
		}
		if f.shape == isCount {
			b = append(b, "number of "...)
		}
		b = append(append(append(b, f.label...), " is "...), f.text...)
	}
	return append(b, '.')
}
