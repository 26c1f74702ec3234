package dev.edgewise.node.core.gang;

import com.fasterxml.jackson.annotation.JsonTypeName;
import dev.edgewise.algorithms.spin.Span;
import dev.edgewise.node.model.peer.Query;
import java.util.List;
import java.util.Map;

/**
 * Tells another controller of the gang that has waited longest at this one.
 *
 * @param ticket orders such gangs: the lowest goes first, and of equals that of the first
 *     controller by name
 * @param estimates its run time in milliseconds at each span
 * @param nodes those on which its controller could run it now
 */
@JsonTypeName("OldestGang")
public record OldestGang(
    String controller,
    long ticket,
    long waitedMs,
    int workers,
    int devicesEach,
    Map<Span, Long> estimates,
    List<String> nodes)
    implements Query<Boolean> {}
