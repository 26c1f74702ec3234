/** TLS sessions from end to end, over carriers that cannot prove who sent a message. */
@NullMarked
package dev.edgewise.node.transport.tunnel;

import org.jspecify.annotations.NullMarked;
