/**
 * What the adapters share: the core's loop and calls in Vert.x's terms, private files, and host
 * names.
 */
@NullMarked
package dev.edgewise.node.support;

import org.jspecify.annotations.NullMarked;
