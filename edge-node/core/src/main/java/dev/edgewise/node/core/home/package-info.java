/** A node as the home of jobs: accept, dispatch, retry, reconcile. */
@NullMarked
package dev.edgewise.node.core.home;

import org.jspecify.annotations.NullMarked;
