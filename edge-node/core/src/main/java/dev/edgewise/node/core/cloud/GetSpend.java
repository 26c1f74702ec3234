package dev.edgewise.node.core.cloud;

import com.fasterxml.jackson.annotation.JsonTypeName;
import dev.edgewise.api.internal.Spend;
import dev.edgewise.node.model.peer.Query;
import org.jspecify.annotations.Nullable;

/** To the coordinator. A null tenant means all. */
@JsonTypeName("GetSpend")
public record GetSpend(@Nullable String tenant, int days) implements Query<Spend> {}
