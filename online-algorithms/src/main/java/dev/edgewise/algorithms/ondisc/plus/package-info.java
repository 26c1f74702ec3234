/**
 * OnDisc for nodes with several cores and jobs of unknown size, as live nodes and replay share it.
 * Not part of the API: it may change in any release.
 */
@API(status = API.Status.INTERNAL)
@NullMarked
package dev.edgewise.algorithms.ondisc.plus;

import org.apiguardian.api.API;
import org.jspecify.annotations.NullMarked;
