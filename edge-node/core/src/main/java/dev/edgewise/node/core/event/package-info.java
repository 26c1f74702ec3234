/** Changes of jobs: each home keeps its latest, and readers pull them from every home. */
@NullMarked
package dev.edgewise.node.core.event;

import org.jspecify.annotations.NullMarked;
