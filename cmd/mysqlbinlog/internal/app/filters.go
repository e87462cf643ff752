package app

import (
	"github.com/mysqlbinlog/mysqlbinlog/cmd/mysqlbinlog/internal/flow"
)

func (r *run) withFilters(next flow.Sink) flow.Sink { return next }
