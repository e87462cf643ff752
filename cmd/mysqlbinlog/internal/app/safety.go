package app

import (
	"github.com/mysqlbinlog/mysqlbinlog/cmd/mysqlbinlog/internal/flow"
)

func (r *run) withChecks(next flow.Sink) flow.Sink { return next }
