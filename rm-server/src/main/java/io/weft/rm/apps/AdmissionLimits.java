package io.weft.rm.apps;

import io.weft.common.config.Key;
import io.weft.common.errors.WeftException;
import io.weft.common.ids.ApplicationId;
import io.weft.common.resources.Sizes;
import io.weft.proto.Submission;
import io.weft.rm.term.ResourceManagerKeys;
import io.weft.rm.term.ResourceManagerLimits;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;

/** The limits on live applications: the cluster's, and each user's so that none takes them all. */
final class AdmissionLimits {
  /** A live application's submission stays in memory, for its next attempt. */
  static final long MAX_BYTES_PER_USER = 256 << 20;

  private record Load(int applications, long bytes) {
    static final Load NONE = new Load(0, 0);

    Load plus(int moreApplications, long moreBytes) {
      return new Load(applications + moreApplications, bytes + moreBytes);
    }
  }

  private final ResourceManagerLimits limits;
  private final Map<String, Load> byUser = new HashMap<>();
  private final Map<ApplicationId, Integer> sizes = new HashMap<>();

  AdmissionLimits(ResourceManagerLimits limits) {
    this.limits = limits;
  }

  void requireRoom(String user, Submission submission) {
    Load load = loadOf(user);
    if (sizes.size() >= limits.maxLiveApplications()) {
      throw full("The cluster", sizes.size(), ResourceManagerKeys.MAX_LIVE_APPLICATIONS);
    }
    if (load.applications() >= limits.maxLiveApplicationsPerUser()) {
      throw full(user, load.applications(), ResourceManagerKeys.MAX_LIVE_APPLICATIONS_PER_USER);
    }
    if (load.bytes() + submission.getSerializedSize() > MAX_BYTES_PER_USER) {
      throw WeftException.invalidRequest(
          "The submissions of %s's live applications may take %s in all. Submit once some have ended."
              .formatted(user, Sizes.ofBytes(MAX_BYTES_PER_USER)));
    }
  }

  void add(Application application) {
    int bytes = application.record().submission().getSerializedSize();
    sizes.put(application.id(), bytes);
    byUser.put(application.user(), loadOf(application.user()).plus(1, bytes));
  }

  void remove(Application application) {
    int bytes = Objects.requireNonNull(sizes.remove(application.id()));
    byUser.put(application.user(), loadOf(application.user()).plus(-1, -bytes));
    byUser.remove(application.user(), Load.NONE);
  }

  private Load loadOf(String user) {
    return byUser.getOrDefault(user, Load.NONE);
  }

  private static WeftException full(String holder, int count, Key<Integer> limit) {
    return WeftException.invalidRequest(
        "%s has %d live applications, which is the limit (%s). Submit once some have ended."
            .formatted(holder, count, limit.name()));
  }
}
