dev.edgewise.node.uplink.UplinkFeature
