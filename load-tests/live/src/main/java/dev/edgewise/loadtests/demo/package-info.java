/** The demo: one workload through live nodes under several policies, against the lower bound. */
@NullMarked
package dev.edgewise.loadtests.demo;

import org.jspecify.annotations.NullMarked;
