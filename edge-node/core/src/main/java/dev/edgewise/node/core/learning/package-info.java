/** What a node learns as it runs, and keeps across restarts. */
@NullMarked
package dev.edgewise.node.core.learning;

import org.jspecify.annotations.NullMarked;
