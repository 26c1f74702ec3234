/** OnDisc and its baselines: which server gets a job, and which job a server runs. */
@NullMarked
package dev.edgewise.algorithms.ondisc;

import org.jspecify.annotations.NullMarked;
