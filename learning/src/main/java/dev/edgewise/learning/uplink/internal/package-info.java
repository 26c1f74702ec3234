/**
 * How a live controller shares permits in each slot, and with other controllers. Not public API.
 */
@NullMarked
package dev.edgewise.learning.uplink.internal;

import org.jspecify.annotations.NullMarked;
