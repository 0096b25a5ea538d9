"""Version spaces, Bayes depth, online learners, margins and boosting."""
