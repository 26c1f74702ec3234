/** A node as the home of jobs: accept, dispatch, retry, reconcile. Plain Java. */
@NullMarked
package dev.edgewise.node.home;

import org.jspecify.annotations.NullMarked;
