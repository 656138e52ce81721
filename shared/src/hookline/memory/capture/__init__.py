"""From a rollout, a note or an import to stored records."""
