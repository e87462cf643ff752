package sdktest

import (
	"cmp"
	"strconv"

	"github.com/mysqlbinlog/mysqlbinlog/decode"
	"github.com/mysqlbinlog/mysqlbinlog/decode/collation"
	"github.com/mysqlbinlog/mysqlbinlog/plugins/sdk"
)

func tableFromLog(logged *decode.TableMap) *sdk.Table {
	table := &sdk.Table{Database: logged.Database, Name: logged.Table}
	if logged.Metadata.Present {
		table.Known |= sdk.KnownSignedness | sdk.KnownCharsets
	}
	if logged.Metadata.Names != nil {
		table.Known |= sdk.KnownNames | sdk.KnownLabels | sdk.KnownPrimaryKey
	}
	for i, column := range logged.Columns {
		known, _ := collation.ByID(column.Collation)
		table.Columns = append(table.Columns, sdk.Column{
			Name: cmp.Or(column.Name, "@"+strconv.Itoa(i+1)), Unsigned: column.Unsigned.Value, Nullable: column.Nullable,
			Charset: known.Charset, Labels: column.Labels, LabelCharset: known.Charset, Invisible: column.Invisible,
		})
	}
	key := sdk.Key{Name: "PRIMARY", Primary: true}
	for _, part := range logged.Metadata.PrimaryKey {
		key.Columns = append(key.Columns, part.Column)
	}
	if key.Columns != nil {
		table.Keys = []sdk.Key{key}
	}
	return table
}
