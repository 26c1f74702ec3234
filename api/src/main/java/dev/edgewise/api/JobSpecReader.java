package dev.edgewise.api;

import com.fasterxml.jackson.annotation.JsonUnwrapped;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.databind.DeserializationContext;
import com.fasterxml.jackson.databind.JsonDeserializer;
import com.fasterxml.jackson.databind.util.NameTransformer;
import java.io.IOException;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads the spec of a {@link Job}, whose JSON has a long list of inputs in two parts. */
final class JobSpecReader extends JsonDeserializer<JobSpec> {
  record Split(
      @JsonUnwrapped JobSpec spec,
      @Nullable List<JobInput> moreInputs,
      @Nullable Integer leastCopies) {}

  @Override
  public JobSpec deserialize(JsonParser in, DeserializationContext context) throws IOException {
    Split read = context.readValue(in, Split.class);
    JobSpec spec =
        read.leastCopies() == null
            ? read.spec()
            : read.spec().toBuilder().copies(read.leastCopies()).build();
    return read.moreInputs() == null
        ? spec
        : spec.toBuilder()
            .inputs(Stream.concat(spec.inputs().stream(), read.moreInputs().stream()).toList())
            .build();
  }

  // Jackson takes the same instance to mean that it cannot read unwrapped fields.
  @Override
  public JsonDeserializer<JobSpec> unwrappingDeserializer(NameTransformer names) {
    return new JobSpecReader();
  }
}
