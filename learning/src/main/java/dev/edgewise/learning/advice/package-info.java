/** Searches for the cloud configuration on which a workload costs least. */
@API(status = API.Status.STABLE)
@NullMarked
package dev.edgewise.learning.advice;

import org.apiguardian.api.API;
import org.jspecify.annotations.NullMarked;
