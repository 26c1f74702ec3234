package dev.edgewise.node.model.secret;

import com.fasterxml.jackson.annotation.JsonTypeName;
import dev.edgewise.api.internal.SecretValue;
import dev.edgewise.node.model.catalogue.Differing;
import dev.edgewise.node.model.catalogue.Version;
import dev.edgewise.node.model.peer.Query;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The questions about secrets. */
public interface SecretQueries {
  /** The first protocol that has them. */
  int PROTOCOL = 3;

  /** Gives the digests of the sender's catalogues: one tenant's, or with a null tenant all. */
  @JsonTypeName("CompareSecrets")
  record Compare(@Nullable String tenant, Map<String, String> digests)
      implements Query<Differing> {}

  /** The answer is the merged catalogue, once that is on the receiver's disk. */
  @JsonTypeName("MergeSecrets")
  record Merge(SecretCatalogue catalogue) implements Query<SecretCatalogue> {}

  /** Refused with 409 if that version was replaced or removed, and with 404 if it is not there. */
  @JsonTypeName("FetchSecret")
  record Fetch(String tenant, String name, Version version) implements Query<SecretValue> {}

  /** From a draining node to its heir, which becomes the secret's keeper. */
  @JsonTypeName("InheritSecret")
  record Inherit(String tenant, String name, Version version, SecretValue value)
      implements Query<Boolean> {}
}
