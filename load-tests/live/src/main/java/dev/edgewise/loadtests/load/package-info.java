/** The load tester: arrivals, a driver that keeps to them, and its report. */
@NullMarked
package dev.edgewise.loadtests.load;

import org.jspecify.annotations.NullMarked;
