/** What hindsight could achieve: the exact optimum, and a certified lower bound on it. */
@API(status = API.Status.STABLE)
@NullMarked
package dev.edgewise.algorithms.ondisc.offline;

import org.apiguardian.api.API;
import org.jspecify.annotations.NullMarked;
