package cache

import "slices"

// Summary describes a cached result, for people.
type Summary struct {
	Sources []string `json:"sources"` // the tables, or else the paths, that it reads
	Level   string   `json:"level"`
	Filled  bool     `json:"filled"` // the rest is zero until a query has computed it
	Columns []string `json:"columns"`
	Rows    int64    `json:"rows"`
	Memory  int64    `json:"memory"`
	Disk    int64    `json:"disk"`
}

// Summaries describes the session's results, oldest first.
func (c *Cache) Summaries() (all []Summary) {
	c.store.mutex.Lock()
	defer c.store.mutex.Unlock()
	for _, e := range c.store.entries {
		if e.owner != c {
			continue
		}
		s := Summary{Sources: slices.Clone(e.sources.tables), Level: levelText(e.level)}
		if len(s.Sources) == 0 {
			s.Sources = slices.Clone(e.sources.roots)
		}
		if t := e.rows.table.Load(); t != nil {
			s.count(t)
		}
		all = append(all, s)
	}
	return all
}

func (s *Summary) count(t *table) {
	s.Filled, s.Rows, s.Memory = true, t.statistics.Rows, t.held.bytes.Load()
	for _, field := range t.schema {
		s.Columns = append(s.Columns, field.Name)
	}
	for _, chunk := range t.chunks {
		for _, column := range chunk.columns {
			s.Disk += column.block.Bytes
		}
	}
}
