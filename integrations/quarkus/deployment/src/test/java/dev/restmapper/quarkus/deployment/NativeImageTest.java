package dev.restmapper.quarkus.deployment;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.io.Resources;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import io.quarkus.deployment.builditem.nativeimage.ReflectiveClassBuildItem;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** No image is built. The library's own tests hold its list to the classes that it binds. */
class NativeImageTest {
  @Test
  void registersEveryClassThatTheLibraryLists() throws Exception {
    ReflectiveClassBuildItem registered = new RestMapperProcessor().discoveryDocuments();
    String listed =
        Resources.toString(
            Resources.getResource(
                "META-INF/native-image/dev.restmapper/kubernetes-restmapper/reflect-config.json"),
            UTF_8);
    Map<?, ?>[] classes = new KubernetesSerialization().unmarshal(listed, Map[].class);
    assertThat(registered.getClassNames())
        .isNotEmpty()
        .containsExactlyInAnyOrderElementsOf(
            List.of(classes).stream().map(entry -> (String) entry.get("name")).toList());
    assertThat(registered)
        .matches(item -> item.isConstructors() && item.isMethods() && item.isFields());
  }
}
