package text

import (
	"github.com/mysqlbinlog/mysqlbinlog/decode"
	"github.com/mysqlbinlog/mysqlbinlog/decode/digits"
	"github.com/mysqlbinlog/mysqlbinlog/output/ordered"
	"github.com/mysqlbinlog/mysqlbinlog/output/script"
)

// context prints an Intvar, Rand or User_var event. The first two hold
// unsigned numbers, which the reference prints as signed.
func (r *renderer) context(out *ordered.Output, record *script.Record) {
	var dst []byte
	switch record.Type {
	case decode.IntvarEvent:
		intvar, _ := record.Intvar()
		dst = AppendIntvar(r.title(out, record, "\tIntvar\n"), intvar)
	case decode.RandEvent:
		seeds, _ := record.Rand()
		dst = AppendRand(r.title(out, record, "\tRand\n"), seeds)
	default:
		variable, _ := record.UserVar()
		dst = AppendUserVar(out, r.title(out, record, "\tUser_var\n"), &variable, r.collation)
	}
	out.Buffer = dst
}

// AppendIntvar appends the statement that sets an auto-increment value.
func AppendIntvar(dst []byte, intvar decode.Intvar) []byte {
	switch intvar.Kind {
	case decode.LastInsertID:
		dst = append(dst, "SET LAST_INSERT_ID="...)
	case decode.InsertID:
		dst = append(dst, "SET INSERT_ID="...)
	default:
		dst = append(dst, "SET INVALID_INT="...)
	}
	return append(digits.AppendInt(dst, int64(intvar.Value)), delimiter...)
}

// AppendRand appends the statement that seeds RAND().
func AppendRand(dst []byte, seeds [2]uint64) []byte {
	dst = digits.AppendInt(append(dst, "SET @@RAND_SEED1="...), int64(seeds[0]))
	return append(digits.AppendInt(append(dst, ", @@RAND_SEED2="...), int64(seeds[1])), delimiter...)
}

// AppendUserVar appends the statement that sets a user variable to dst, which is out's buffer.
func AppendUserVar(out *ordered.Output, dst []byte, v *decode.UserVar, collation func(uint32) (charset, name string, known bool)) []byte {
	dst = AppendIdentifier(append(dst, "SET @"...), string(v.Name))
	switch {
	case v.Null:
		dst = append(dst, ":=NULL"...)
	case v.Kind == decode.UserVarDouble:
		// Fourteen digits lose precision: an oddity of the reference.
		dst = AppendG(append(dst, ":="...), decode.Double(v.Value), 14)
	case v.Kind == decode.UserVarInteger && v.Unsigned:
		dst = digits.Append(append(dst, ":="...), decode.Uint(v.Value))
	case v.Kind == decode.UserVarInteger:
		dst = digits.AppendInt(append(dst, ":="...), decode.Int(v.Value))
	case v.Kind == decode.UserVarDecimal:
		dst = AppendDecimal(append(dst, ":="...), v.Value[2:], int(v.Value[0]), int(v.Value[1]))
	case v.Kind == decode.UserVarString:
		charset, name, known := collation(v.Collation)
		if !known {
			return append(dst, ":=???"+delimiter...)
		}
		dst = appendHexLiteral(out, append(append(append(dst, ":=_"...), charset...), ' '), v.Value)
		dst = append(append(append(dst, " COLLATE `"...), name...), '`')
	default:
		return dst
	}
	return append(dst, delimiter...)
}

func appendHexLiteral(out *ordered.Output, dst, data []byte) []byte {
	const upperHex = "0123456789ABCDEF"
	if len(data) == 0 {
		return append(dst, `""`...)
	}
	dst = append(dst, "0x"...)
	for _, b := range data {
		dst = out.Keep(append(dst, upperHex[b>>4], upperHex[b&15]))
	}
	return dst
}
