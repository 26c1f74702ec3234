package dev.edgewise.loadtests.load;

import dev.edgewise.api.internal.client.NodeUrl;
import org.jspecify.annotations.Nullable;

/** A node to load, and what it takes to be let in. The authority is in PEM form. */
public record Endpoint(NodeUrl url, String token, @Nullable String authority) {}
