"""Where does a model land on a political test, by language and way of asking?"""
