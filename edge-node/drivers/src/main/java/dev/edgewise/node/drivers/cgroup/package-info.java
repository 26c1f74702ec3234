/** Linux's control groups, of both versions. */
@NullMarked
package dev.edgewise.node.drivers.cgroup;

import org.jspecify.annotations.NullMarked;
