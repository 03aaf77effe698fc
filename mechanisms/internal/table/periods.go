package table

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"time"
)

var (
	numbered    = regexp.MustCompile(`^(\D*)(\d{1,9})(?:[.,]0+)?$`)
	dateLayouts = []string{"2006-1-2", time.DateTime, "2006/1/2", "2006-1", "1/2/2006", "2/1/2006", "1/2/06", "2/1/06", "2.1.2006", "2-1-2006", "Jan 2006", "Jan-06"}
)

// Chronology returns the n rows of a table in the order of the periods that label
// them. Numbers and dates give that order; other labels, or none, leave the file's.
func Chronology(labels []Cell, n int) ([]int, error) {
	rows := make([]int, n)
	for i := range rows {
		rows[i] = i
	}
	if len(labels) == 0 {
		return rows, nil
	}
	if i := slices.IndexFunc(labels, func(c Cell) bool { return c.Text == "" }); i >= 0 {
		return nil, labels[i].Errorf("the period is empty; fill it in, or remove the row if it holds totals")
	}
	keys, err := periodNumbers(labels)
	counted := keys != nil
	if err == nil && !counted {
		keys, err = periodDates(labels)
	}
	if err != nil || keys == nil {
		return rows, err
	}
	slices.SortStableFunc(rows, func(a, b int) int { return cmp.Compare(keys[a], keys[b]) })
	for k := 1; k < n; k++ {
		before, row := rows[k-1], rows[k]
		if step := keys[row] - keys[before]; step == 0 || counted && step > 1 {
			return nil, labels[row].Errorf("period %s comes next after %s of line %d; give each period one row", labels[row], labels[before], labels[before].Line)
		}
	}
	return rows, nil
}

// periodNumbers reads labels such as "3" or "Week 3", or returns nil.
func periodNumbers(labels []Cell) (numbers []int64, _ error) {
	first := numbered.FindStringSubmatch(labels[0].Text)
	if first == nil {
		return nil, nil
	}
	for _, label := range labels {
		switch m := numbered.FindStringSubmatch(label.Text); {
		case m != nil && m[1] == first[1]:
			number, _ := strconv.ParseInt(m[2], 10, 64) // at most nine digits
			numbers = append(numbers, number)
		case first[1] == "":
			return nil, label.Errorf("period %s is not a whole number, as the first is", label)
		default:
			return nil, nil
		}
	}
	return numbers, nil
}

// periodDates reads labels as dates, or returns nil. Where day and month could
// be swapped, it takes a reading under which the rows are already in order.
func periodDates(labels []Cell) ([]int64, error) {
	var readings [][]int64
	for _, layout := range dateLayouts {
		var dates []int64
		for _, label := range labels {
			if date, err := time.Parse(layout, label.Text); err == nil {
				dates = append(dates, date.Unix())
			}
		}
		if len(dates) < len(labels) {
			continue
		}
		if slices.IsSorted(dates) {
			return dates, nil
		}
		readings = append(readings, dates)
	}
	switch len(readings) {
	case 0:
		return nil, nil
	case 1:
		return readings[0], nil
	}
	return nil, labels[0].Errorf("the dates are out of order, and %s could have its day or its month first; sort the rows, or write dates as 2024-03-31", labels[0])
}
