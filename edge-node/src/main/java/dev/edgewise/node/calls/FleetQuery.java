package dev.edgewise.node.calls;

import com.fasterxml.jackson.annotation.JsonSubTypes;
import dev.edgewise.api.internal.Spend;
import org.jspecify.annotations.Nullable;

/** A question for the fleet's coordinator. */
@JsonSubTypes({@JsonSubTypes.Type(FleetQuery.GetSpend.class)})
public sealed interface FleetQuery<T> extends Query<T> {
  /** A null tenant means all. */
  record GetSpend(@Nullable String tenant, int days) implements FleetQuery<Spend> {
    @Override
    public Class<Spend> answerType() {
      return Spend.class;
    }
  }
}
