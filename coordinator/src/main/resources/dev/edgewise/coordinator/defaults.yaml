certificateLifetime: 90d
