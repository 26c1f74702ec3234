/** The HTTP API and the web page. */
@NullMarked
package dev.edgewise.node.server.http;

import org.jspecify.annotations.NullMarked;
