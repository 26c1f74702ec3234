/**
 * OnDisc for nodes with several cores and jobs of unknown size, as live nodes and replay share it.
 * Not part of the API: it may change in any release.
 */
@NullMarked
package dev.edgewise.algorithms.ondisc.internal;

import org.jspecify.annotations.NullMarked;
