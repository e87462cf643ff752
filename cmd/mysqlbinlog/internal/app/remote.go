package app

import (
	"errors"
)

func (r *run) readRemote() error { return errors.New("reading from a server is not supported") }

func (r *run) copyRemote() error { return r.readRemote() }
