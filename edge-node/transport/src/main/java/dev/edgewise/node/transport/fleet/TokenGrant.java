package dev.edgewise.node.transport.fleet;

import dev.edgewise.api.internal.Admin;

/** An issued token. Only its digest is kept, so a roster or a backup gives no one access. */
public record TokenGrant(String digest, Admin.TokenInfo info) {}
