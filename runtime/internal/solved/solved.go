// Package solved solves the tasks that traces hold.
package solved

import (
	"fmt"

	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/orrery/orrery/mechanisms"
	"github.com/orrery/orrery/mechanisms/catalogue"
	"github.com/orrery/orrery/runtime/trace"
)

// recent is enough for the groups of a run, whose episodes lie near one another.
const recent = 64

// A Cache remembers recent tasks. It is safe for concurrent use.
type Cache struct {
	tasks *lru.Cache[string, *mechanisms.Task]
}

// New returns an empty cache.
func New() *Cache {
	tasks, _ := lru.New[string, *mechanisms.Task](recent) // it fails only for a size below 1
	return &Cache{tasks}
}

// Task returns the solved task of a trace that has a family.
func (c *Cache) Task(t *trace.Trace) (*mechanisms.Task, error) {
	key := fmt.Sprint(t.Family, " ", t.FamilyVersion) + string(t.Task)
	if task, ok := c.tasks.Get(key); ok {
		return task, nil
	}
	family, err := catalogue.Find(t.Family, t.FamilyVersion)
	if err != nil {
		return nil, err
	}
	task, err := family.Decode(t.Task)
	if err != nil {
		return nil, fmt.Errorf("its task: %w", err)
	}
	c.tasks.Add(key, task)
	return task, nil
}
