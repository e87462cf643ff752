package app

import (
	"errors"

	"github.com/mysqlbinlog/mysqlbinlog/cmd/mysqlbinlog/internal/filter"
	"github.com/mysqlbinlog/mysqlbinlog/cmd/mysqlbinlog/internal/flow"
)

func (r *run) newMariaDBJudge() (filter.Judge, error) {
	return nil, errors.New("MariaDB is not supported")
}

func (r *run) newMariaDBSink() (flow.Sink, error) { return nil, errors.New("MariaDB is not supported") }
