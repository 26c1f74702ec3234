## A coordinator

# How long a member's certificate lasts. See docs/guides/fleet.md#certificates.
certificateLifetime: 90d
# The file that divides the fleet's devices among tenants. See docs/guides/gangs.md#tenants.
#cells: none
# The tiers of machines that it may rent, and the budgets. See docs/guides/cloud.md.
#cloud: none
# The hosts and commands for packing VMs. See docs/algorithms/consolidation.md#settings.
#consolidation: none
