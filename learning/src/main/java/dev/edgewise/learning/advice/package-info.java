/** Searches for the cloud configuration on which a workload costs least. */
@NullMarked
package dev.edgewise.learning.advice;

import org.jspecify.annotations.NullMarked;
