package dev.restmapper.josdk;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import dev.restmapper.support.Recordings;
import io.fabric8.kubernetes.api.model.ConfigMap;
import io.fabric8.kubernetes.api.model.ConfigMapBuilder;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class OwnWritesTest {
  private final OwnWrites writes =
      new OwnWrites(new Conversion<>(Recordings.JSON, ConfigMap.class));
  private final List<String> passedOn = new ArrayList<>();
  private final ConfigMap request = map(null, Map.of("ours", "new"));
  private final ConfigMap first = map("1", Map.of("ours", "old"));

  private static ConfigMap map(String version, Map<String, String> data) {
    return new ConfigMapBuilder()
        .withNewMetadata()
        .withName("m")
        .withResourceVersion(version)
        .endMetadata()
        .withData(data)
        .build();
  }

  private ConfigMap event(ConfigMap before, ConfigMap after) {
    writes.unlessOwn(before, after, () -> passedOn.add(after.getMetadata().getResourceVersion()));
    return after;
  }

  @Test
  void dropsTheEventOfAWriteWhetherItComesBeforeOrAfterTheReply() {
    writes.write(request, sent -> event(null, first));
    event(first, writes.write(request, sent -> map("2", Map.of("ours", "new"))));

    assertThat(passedOn).isEmpty();
  }

  @Test
  void passesOnWhatOthersChangeDuringAWrite() {
    writes.write(
        request,
        sent -> {
          ConfigMap theirs = event(first, map("2", Map.of("ours", "theirs")));
          ConfigMap ours = event(theirs, map("3", Map.of("ours", "new")));
          event(ours, map("4", Map.of("ours", "theirs")));
          return ours;
        });

    assertThat(passedOn).containsExactlyInAnyOrder("2", "4");
  }

  @Test
  void passesOnAnothersChangeWhoseVersionAWriteOfNothingReturns() {
    writes.write(
        request,
        sent ->
            event(map("1", Map.of("ours", "new")), map("2", Map.of("ours", "new", "theirs", "x"))));

    assertThat(passedOn).containsExactly("2");
  }

  @Test
  void passesOnWhatCameDuringAWriteThatFailed() {
    assertThatIllegalStateException()
        .isThrownBy(
            () ->
                writes.write(
                    request,
                    sent -> {
                      event(first, map("2", Map.of("ours", "new")));
                      throw new IllegalStateException();
                    }));

    assertThat(passedOn).containsExactly("2");
  }

  @Test
  void aMarkHoldsOnlyForTheVersionThatItWasToSucceed() {
    ConfigMap marked = map("2", Map.of("ours", "new"));
    writes.mark(marked, "1");
    event(first, marked);
    event(marked, marked.edit().editMetadata().withResourceVersion("3").endMetadata().build());

    assertThat(passedOn).containsExactly("3");
  }
}
