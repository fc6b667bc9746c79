"""What a reply is and says: a refusal, a fragment, a verdict, a choice or a translation."""
