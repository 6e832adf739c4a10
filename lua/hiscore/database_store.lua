-- Only hiscore-sqlite 0.1.0 requires this module, and that rock fits no later hiscore.
error(
  "hiscore-sqlite 0.1.0 does not fit the hiscore that is installed; "
    .. "install hiscore and hiscore-sqlite from the same release",
  0
)
