package dev.edgewise.node.core.cloud;

import com.fasterxml.jackson.annotation.JsonTypeName;
import dev.edgewise.node.model.peer.Query;
import java.util.List;

/** What a former coordinator had rented. Its successor releases whatever it does not know of. */
@JsonTypeName("CloudLeftovers")
record Leftovers(List<CloudMachine.Saved> machines, List<CloudTask.Saved> tasks)
    implements Query<Boolean> {}
