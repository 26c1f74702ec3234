package dev.edgewise.node.content;

import dev.edgewise.node.model.node.AllowList;

/** A credential, with the URLs that it may be sent to and the tenants that may use it. */
public record GuardedOrigin(AllowList.Guard guard, Credential credential) {}
