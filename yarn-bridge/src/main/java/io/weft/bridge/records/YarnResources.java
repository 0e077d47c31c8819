package io.weft.bridge.records;

import com.google.common.primitives.Ints;
import io.weft.common.config.Settings;
import io.weft.common.resources.Resources;
import io.weft.proto.ResourcesProto;
import io.weft.rm.scheduler.SchedulerKeys;
import java.util.List;
import java.util.stream.Stream;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.api.records.ResourceInformation;
import org.apache.hadoop.yarn.api.records.ResourceTypeInfo;
import org.apache.hadoop.yarn.util.resource.ResourceUtils;
import org.jspecify.annotations.Nullable;

/** Amounts. As on YARN, the further resources that exist are those in yarn.resource-types. */
public final class YarnResources {
  private static final List<String> BASIC = List.of(Resources.MEMORY, Resources.VCORES);

  private static List<ResourceTypeInfo> declared = List.of();

  private YarnResources() {}

  /**
   * Hadoop's records drop what a static table does not list, and fill that table from files unless
   * told. Changing it is not safe while records are made, so it is written only if it differs.
   */
  public static synchronized void declareTypes(Settings settings) {
    List<ResourceTypeInfo> types =
        Stream.concat(BASIC.stream(), settings.get(SchedulerKeys.RESOURCE_TYPES).stream())
            .distinct()
            .map(name -> ResourceTypeInfo.newInstance(name, unitOf(name)))
            .toList();
    if (!types.equals(declared)) {
      ResourceUtils.reinitializeResources(types);
      declared = types;
    }
  }

  public static Resource toYarn(ResourcesProto amounts) {
    Resource resource =
        Resource.newInstance(amounts.getMemoryMb(), Ints.saturatedCast(amounts.getVcores()));
    amounts
        .getOthersMap()
        .forEach(
            (name, amount) -> {
              if (ResourceUtils.getResourceTypeIndex().containsKey(name)) {
                resource.setResourceValue(name, amount);
              }
            });
    return resource;
  }

  public static ResourcesProto fromYarn(@Nullable Resource given) {
    Resource resource = YarnIds.required(given, "a container's size");
    ResourcesProto.Builder amounts =
        ResourcesProto.newBuilder()
            .setMemoryMb(resource.getMemorySize())
            .setVcores(resource.getVirtualCores());
    for (ResourceInformation type : resource.getResources()) {
      if (type.getValue() != 0 && !BASIC.contains(type.getName())) {
        amounts.putOthers(type.getName(), type.getValue());
      }
    }
    return amounts.build();
  }

  private static String unitOf(String name) {
    return name.equals(Resources.MEMORY) ? ResourceInformation.MEMORY_MB.getUnits() : "";
  }
}
