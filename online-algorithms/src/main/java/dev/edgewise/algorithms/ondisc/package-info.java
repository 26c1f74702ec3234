/** OnDisc and its baselines: which server gets a job, and which job a server runs. */
@API(status = API.Status.STABLE)
@NullMarked
package dev.edgewise.algorithms.ondisc;

import org.apiguardian.api.API;
import org.jspecify.annotations.NullMarked;
