package wire

import (
	"context"

	"github.com/hashicorp/go-plugin"
	"google.golang.org/grpc"

	"github.com/mysqlbinlog/mysqlbinlog/plugins/sdk/pluginv1"
)

// The handshake of plugin.proto.
const (
	Version     = 1
	CookieKey   = "MYSQLBINLOG_PLUGIN"
	CookieValue = "output-format"
)

// Window is gRPC's flow-control window. A fixed one bounds what waits in memory.
const Window = 4 << 20

// Handshake is what go-plugin checks on both sides.
func Handshake() plugin.HandshakeConfig {
	return plugin.HandshakeConfig{ProtocolVersion: Version, MagicCookieKey: CookieKey, MagicCookieValue: CookieValue}
}

// PluginName is the key of the only plugin in Plugins.
const PluginName = "format"

// Plugins presents the Format service to go-plugin. The host passes no server.
func Plugins(server pluginv1.FormatServer) plugin.PluginSet {
	return plugin.PluginSet{PluginName: &formatPlugin{server: server}}
}

type formatPlugin struct {
	plugin.NetRPCUnsupportedPlugin
	server pluginv1.FormatServer
}

func (p *formatPlugin) GRPCServer(_ *plugin.GRPCBroker, server *grpc.Server) error {
	pluginv1.RegisterFormatServer(server, p.server)
	return nil
}

func (*formatPlugin) GRPCClient(_ context.Context, _ *plugin.GRPCBroker, conn *grpc.ClientConn) (any, error) {
	return pluginv1.NewFormatClient(conn), nil
}
