package text

import "bytes"

// The reference compares only as many bytes as the statement has, so an empty
// one, or "B", counts as BEGIN. These functions copy that oddity.

func abbreviates(sql []byte, word string) bool {
	return len(sql) <= len(word) && string(sql) == word[:len(sql)]
}

func hasPrefixFold(sql []byte, prefix string) bool {
	return len(sql) >= len(prefix) && sql[0]|0x20 == prefix[0]|0x20 && bytes.EqualFold(sql[:len(prefix)], []byte(prefix))
}

func startsTransaction(sql []byte) bool {
	return abbreviates(sql, "BEGIN") || bytes.HasPrefix(sql, []byte("XA START"))
}

// EndsTransaction reports whether the reference takes a statement for the end
// of a transaction. To it, XA COMMIT is not one.
func EndsTransaction(sql []byte) bool {
	return abbreviates(sql, "COMMIT") || hasPrefixFold(sql, "XA ROLLBACK") ||
		hasPrefixFold(sql, "ROLLBACK") && !hasPrefixFold(sql, "ROLLBACK TO ")
}

// ControlsTransaction reports whether the reference keeps a statement whatever its database.
func ControlsTransaction(sql []byte) bool {
	if abbreviates(sql, "BEGIN") || abbreviates(sql, "COMMIT") {
		return true
	}
	for _, prefix := range [...]string{"SAVEPOINT", "ROLLBACK", "XA START", "XA END", "XA PREPARE", "XA COMMIT", "XA ROLLBACK"} {
		if hasPrefixFold(sql, prefix) {
			return true
		}
	}
	return false
}
